"""The refund service as a function. The fixture's warm process imports its libraries only once."""
# ruff: noqa: F401

import os

import fastapi
import langchain.agents
import langchain_openai
import langgraph.checkpoint.postgres
import openai.resources
import slack_sdk
import stripe
import uvicorn


def serve():
    uvicorn.run("app:app", app_dir=".", port=int(os.environ["RESUME_APP_PORT"]))
