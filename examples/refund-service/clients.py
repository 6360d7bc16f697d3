"""The service's connections. Each address comes from the environment, and has no default."""

import os
import smtplib
from email.message import EmailMessage

import psycopg
import stripe
from langchain_openai import ChatOpenAI
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool
from slack_sdk import WebClient

DATABASE = "postgresql://postgres@127.0.0.1:{RESUME_STORE_PORT}/{RESUME_RUN_ID}".format_map(
    os.environ
)
SETTINGS = {"autocommit": True, "row_factory": dict_row}

stripe.enable_telemetry = False

model = ChatOpenAI(model="gpt-5-mini", base_url=os.environ["OPENAI_BASE_URL"], api_key="dummy")
slack = WebClient("xoxb-dummy", base_url=os.environ["SLACK_API_URL"])


def stripe_refunds(retries=2):
    addresses = {"api": os.environ["STRIPE_API_BASE"]}
    client = stripe.StripeClient(
        "sk_test_dummy", base_addresses=addresses, max_network_retries=retries
    )
    return client.v1.refunds


def database():
    return psycopg.connect(DATABASE, **SETTINGS)


def pool():
    """It checks each connection that it lends, so it outlives a restart of the database."""
    check = ConnectionPool.check_connection
    return ConnectionPool(DATABASE, kwargs=SETTINGS, min_size=1, check=check, open=True)


def send_mail(to, subject, text):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "shop@example.com", to, subject
    mail.set_content(text)
    with smtplib.SMTP("127.0.0.1", int(os.environ["RESUME_SMTP_PORT"]), "localhost", 30) as smtp:
        smtp.send_message(mail)
