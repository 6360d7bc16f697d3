"""A test that uses a real host's name runs again, in a network that has only loopback."""

import os
import shutil
import subprocess
import sys

import pytest

INSIDE = "RESUME_TEST_OWN_NETWORK"


def isolated(*words):
    as_user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    return ["unshare", "--net", *as_user, "sh", "-c", 'ip link set lo up && exec "$@"', "-", *words]


def run_isolated(item):
    env = os.environ | {INSIDE: "1", "PATH": f"{os.environ['PATH']}:/usr/sbin"}
    env = {name: value for name, value in env.items() if not name.startswith("PYTEST_")}
    if not shutil.which("unshare") or subprocess.run(isolated("true"), env=env).returncode:
        pytest.skip("needs unshare, ip, and the right to make a network namespace")
    words = [sys.executable, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", item.nodeid]
    done = subprocess.run(
        isolated(*words), cwd=item.config.rootpath, env=env, capture_output=True, text=True
    )
    if done.returncode:
        pytest.fail(done.stdout + done.stderr, pytrace=False)
    if "1 skipped" in done.stdout:
        pytest.skip(done.stdout.splitlines()[-2])
