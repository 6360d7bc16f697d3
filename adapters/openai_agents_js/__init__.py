"""The OpenAI Agents SDK for JavaScript."""
