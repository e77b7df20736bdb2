"""Loud and soft, across the take and inside each phrase. Level is relative, never absolute."""
