"""The service's connections. A sweep answers for each of these hosts."""

import os
import smtplib
import ssl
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

model = ChatOpenAI(model="gpt-5-mini", api_key="dummy")
slack = WebClient("xoxb-dummy")


def stripe_refunds(retries=2):
    return stripe.StripeClient("sk_test_dummy", max_network_retries=retries).v1.refunds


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
    with smtplib.SMTP("smtp.example.com", 587, timeout=30) as smtp:
        smtp.starttls(context=ssl.create_default_context())
        smtp.send_message(mail)
