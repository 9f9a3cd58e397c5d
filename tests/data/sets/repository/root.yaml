name: root
