"""What one process can carry, against a bare relay: python -m bench.load"""
