"""What the tests of the recipes share."""

import ast
import asyncio
import inspect
import multiprocessing
import os
import signal
import textwrap

from resume_conformance.harness.mock.model import Reply, ToolUse


class Ledger:
    """Payments, in a file. `fail_once` names what happens right after the next one."""

    def __init__(self, path):
        self.path, self.fail_once = path, None
        path.touch()

    @property
    def paid(self):
        return self.path.read_text().split()

    def pay(self, order: str) -> str:
        """Pay an order."""
        with self.path.open("a") as file:
            print(order, file=file)
        fail, self.fail_once = self.fail_once, None
        if fail:
            fail()
        return "paid"

    def killed_in(self, function):
        """Run it in a fork, which is killed in its first payment."""
        self.fail_once = die
        killed(function)
        self.fail_once = None


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def time_out():
    raise TimeoutError("no response")


def finish(result):
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def killed(function):
    process = multiprocessing.get_context("fork").Process(target=lambda: finish(function()))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


def calls(tool, *orders, **how):
    return Reply(calls=tuple(ToolUse("", tool, {"order": order}) for order in orders), **how)


def run_example(recipe, /, **names):
    """Run the code in a recipe's docstring, with the names that it leaves to the reader."""
    blocks = recipe.__doc__.split("\n\n")
    source = textwrap.dedent("\n".join(block for block in blocks if block.startswith("    ")))
    names = vars(recipe) | names | {"__name__": __name__}
    finish(eval(compile(source, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names))
    return names
