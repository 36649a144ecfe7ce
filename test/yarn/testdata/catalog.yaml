version: 1
boot: 2s
types:
  - {name: small, cores: 1, memory: 1g, price: 0.01, limit: 4}
  - {name: large, cores: 2, memory: 3g, price: 1, limit: 4}
