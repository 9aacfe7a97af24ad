"""A page of claims about a vendor, each checked against frozen evidence before it may be published."""
