apiVersion: v2
name: queues
version: 0.1.0
