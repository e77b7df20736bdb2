"""What to practise, and how it should sound."""
