"""What autopr knows about GitHub: addresses, replies, events and live pull requests."""
