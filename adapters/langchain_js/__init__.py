"""LangChain.js."""
