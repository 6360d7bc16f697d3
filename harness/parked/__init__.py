"""`parked`: whether new code resumes the runs that wait in a store."""
