tag: 1.0.0
minAvailable: 1
