"""One look for all HTML reports and plots."""
