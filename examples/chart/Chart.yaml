apiVersion: v2
name: shop
version: 0.1.0
