"""LangGraph.js."""
