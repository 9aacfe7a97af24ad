"""The blind grade of the finder: draw, batches, rate, consensus, report."""
