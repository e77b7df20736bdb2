"""What several pages show. `web/` holds the scripts that run in the browser."""
