# A setting, and the addresses in it as name.namespace:port. A ! marks a name under .svc.
- {name: CART, value: "cart:8080", finds: ["cart.:8080"]}
- {name: API, value: "https://api.shop.svc.cluster.local./v1?x=1", finds: ["api.shop:!"]}
- {name: DB, value: "postgres://app:4711@db-rw.data:5432/app", finds: ["db-rw.data:5432"]}
- {name: STORE, value: "app:99@tcp(mysql.data.svc:3306)/app", finds: ["mysql.data:3306!"]}
- {name: BROKERS, value: "kafka-0.kafka.bus.svc:9092,kafka-1.kafka.bus.svc:9092", finds: ["kafka.bus:9092!"]}
- {name: REDIS_HOST, value: redis, finds: ["redis.:"]}
- {name: PGHOST, value: DB.Data, finds: ["db.data:"]}
- {name: LEGACY, value: "http://10.96.0.7:81", finds: ["10.96.0.7.:81"]}
- {name: OTEL_SERVICE_NAME, value: cart}
- {name: MODE, value: cart}
- {name: SITE, value: "https://www.example.com:443"}
- {name: FAR, value: "cart.shop.svc.clusterset.local"}
- {name: NO_PROXY, value: "localhost,vault.infra.svc"}
- {name: DB_PASSWORD, value: "hunter.two.svc"}
- {name: TEMPLATED, value: "http://cart-$(STAGE):80"}
- name: app.yaml
  value: "# old: gone.shop.svc\r\ncache:\r\n  host: redis\r\nsearch: http://search:9200\r\ncredentials:\r\n  primary: open.sesame.svc\r\ntoken: abc:1234\r\nmail: smtp.infra:25\r\n"
  finds: ["redis.:", "search.:9200", "smtp.infra:25"]
- {name: settings.json, value: '{"ledger":"ledger.money.svc:80","password":"open.sesame.svc"}', finds: ["ledger.money:80!"]}
- {name: CONNECTION, value: "host=db.data.svc password=open.sesame.svc", finds: ["db.data:!"]}
