"""The report for the person who sends the crews: what it says, its pictures, and its PDF."""
