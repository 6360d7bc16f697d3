"""`ShallowRedisSaver` of the package langgraph-checkpoint-redis, on the server at $REDIS_URL.

It needs only Redis's JSON commands until it lists checkpoints. So with `setup()` left out, which
makes the search indexes, it runs on fakeredis.
"""

import os
from pathlib import Path

from langgraph.checkpoint.redis.shallow import ShallowRedisSaver
from redis import Redis


def make(folder: Path) -> ShallowRedisSaver:
    return ShallowRedisSaver(redis_client=Redis.from_url(os.environ["REDIS_URL"]))
