# It stands in for an operator, and does nothing.
image: nginx:1.28
