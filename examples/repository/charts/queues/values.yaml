image: example.com/queue-operator:1
