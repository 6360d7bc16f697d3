"""Turns a forked worker into Node. It keeps its pid, its parent and its connection."""

import os
from pathlib import Path
from typing import NoReturn

from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import NodeJob

_MAIN = Path(__file__).with_name("main.mjs")


def become_node(channel: Channel, job: NodeJob) -> NoReturn:
    os.set_inheritable(descriptor := channel.fileno(), True)
    command = [job.node, str(_MAIN), str(descriptor), job.adapter]
    os.execve(job.node, command, os.environ | job.env)
