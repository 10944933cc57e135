"""What one user's heavy work does to another's answer: python -m bench.bystander"""
