"""The Ear test, Experts and Leaderboard pages."""
