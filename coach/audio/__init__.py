"""Sound as samples: decoding a file to a `Take`, and changing its pitch, timing or tone."""
