"""Twelve clients, each on its own host, are swept with no config."""

import shutil
import sys
from importlib.util import find_spec

import pytest
from support import ROOT, command, results_in

pytestmark = pytest.mark.own_network
URL = "https://pay.example.com/charges"
PYTHON = {
    "stripe": "stripe.StripeClient('sk_test_dummy').v1.refunds.create({'charge': 'ch_1'})",
    "openai": "openai.OpenAI(api_key='dummy').vector_stores.create(name='a')",
    "slack_sdk": "slack_sdk.WebClient('xoxb-dummy').chat_postMessage(channel='C1', text='Hi')",
    "boto3": "boto3.client('s3', 'us-east-1', aws_access_key_id='a', aws_secret_access_key='b')"
    ".put_object(Bucket='shop', Key=f'a/{uuid.uuid4()}', Body=b'1')",
    "aiohttp": f"async def main():\n async with aiohttp.request('POST', '{URL}'): pass\n"
    "asyncio.run(main())",
    "httplib2": f"httplib2.Http().request('{URL}', 'POST', b'1')",
    "requests": f"requests.post('{URL}').raise_for_status()",
}
NODE = {
    "fetch": f"await fetch('{URL}', {{ method: 'POST' }})",
    "stripe": "await new (await import('stripe')).default('sk_test_dummy').refunds.create({})",
    "openai": "await new (await import('openai')).default({ apiKey: 'a' }).vectorStores.create({})",
    "@slack/web-api": "await new (await import('@slack/web-api')).WebClient('xoxb-dummy')"
    ".chat.postMessage({ channel: 'C1', text: 'Hi' })",
    "@modelcontextprotocol/sdk": """
        const sdk = "@modelcontextprotocol/sdk/client";
        const client = new (await import(`${sdk}/index.js`)).Client({ name: "a", version: "1" });
        const { StreamableHTTPClientTransport } = await import(`${sdk}/streamableHttp.js`);
        await client.connect(new StreamableHTTPClientTransport(new URL("https://example.com/mcp")));
        await client.callTool({ name: "refund", arguments: {} });
        await client.close();""",
}


def assert_its_double_is_found(folder, line):
    """None of them has a key that outlives its process."""
    done = command("sweep", "--start", line, "--recover", line, "--no-thorough", cwd=folder)
    assert done.returncode == 1, done.output
    verdicts = [trial["verdicts"] for trial in results_in(folder)["trials"]]
    assert verdicts == [{"EO": "pass", "LV": "pass"}, {"EO": "fail", "LV": "pass"}], done.output


@pytest.mark.parametrize("module", PYTHON)
def test_in_python(tmp_path, module):
    if not find_spec(module):
        pytest.skip(f"needs {module}")
    (tmp_path / "app.py").write_text(f"import asyncio, uuid, {module}\n{PYTHON[module]}")
    assert_its_double_is_found(tmp_path, f"{sys.executable} app.py")


@pytest.mark.parametrize("package", NODE)
def test_in_node(tmp_path, package):
    if not (shutil.which("node") and (ROOT / "node_modules/@slack/web-api").exists()):
        pytest.skip("needs Node, and `npm install`")
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    (tmp_path / "app.mjs").write_text(NODE[package])
    assert_its_double_is_found(tmp_path, "node app.mjs")


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_curl(tmp_path):
    assert_its_double_is_found(tmp_path, f"curl -fsS -d '' {URL}")
