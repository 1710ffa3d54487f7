CREATE TABLE stock (
    sku       VARCHAR(64) NOT NULL,
    warehouse VARCHAR(64) NOT NULL,
    units     INT NOT NULL,
    -- The highest token that this row has seen. Each row has its own, because the tokens of two warehouses, whose locks
    -- do not conflict, come in no order.
    fence     BIGINT DEFAULT 0 NOT NULL,
    PRIMARY KEY (sku, warehouse)
);

CREATE TABLE orders (
    id        VARCHAR(64) PRIMARY KEY,
    sku       VARCHAR(64) NOT NULL,
    warehouse VARCHAR(64) NOT NULL,
    cents     BIGINT NOT NULL,
    placed_at TIMESTAMP WITH TIME ZONE DEFAULT CURRENT_TIMESTAMP NOT NULL
);
