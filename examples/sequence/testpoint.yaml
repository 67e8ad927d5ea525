  - name: my_tests
    description: A lost ACK does no harm
    stage: V1
    tests: [my_lost_ack]
    seeds: {smoke: 1, nightly: 5}

