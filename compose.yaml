# A gateway on a one-member MongoDB replica set:
#   export DOMPET_JWT_SECRET=$(openssl rand -hex 32)
#   docker compose up --build
services:
  dompet:
    build: .
    environment:
      DOMPET_STORE: mongodb://mongodb:27017/dompet?replicaSet=dompet
      DOMPET_JWT_SECRET: ${DOMPET_JWT_SECRET:?set it to at least 32 random bytes}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      mongodb:
        condition: service_healthy
    networks: [default, store]
    restart: unless-stopped
    stop_grace_period: 40s # time to answer the requests already accepted

  mongodb:
    image: mongo:8.0
    command: [--replSet, dompet, --bind_ip_all]
    # The first check starts the replica set. Each passes once this member is the primary.
    healthcheck:
      test:
        - CMD
        - mongosh
        - --quiet
        - --eval
        - >-
          if (!db.hello().setName) rs.initiate({_id: "dompet", members: [{_id: 0, host: "mongodb:27017"}]});
          quit(db.hello().isWritablePrimary ? 0 : 1)
      interval: 5s
      start_period: 1m
    volumes:
      - mongodb:/data/db
    networks: [store]
    restart: unless-stopped

networks:
  store:
    internal: true # MongoDB has no password here, so it publishes no port

volumes:
  mongodb:
