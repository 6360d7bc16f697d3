"""The adapter for LangChain's agent."""
