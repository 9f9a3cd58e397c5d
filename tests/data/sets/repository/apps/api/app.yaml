name: api
replicas: 2
account: 123456789012
ratio: 0.5
public: yes
mode: 0644
none: null
tags: [a, b]
team: {name: Blue Team, size: 3}
values: {own: file}
