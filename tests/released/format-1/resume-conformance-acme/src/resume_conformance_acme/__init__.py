"""A resume-conformance adapter for acme."""
