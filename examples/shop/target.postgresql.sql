-- The new tables, for PostgreSQL.

CREATE TABLE orders (
  id           INT PRIMARY KEY,
  placed_at    TIMESTAMP(0) NOT NULL,
  customer_id  INT,
  email        VARCHAR(80),
  billing_name VARCHAR(100),
  currency     CHAR(3) NOT NULL,
  total_minor  BIGINT NOT NULL,
  line_count   INT NOT NULL,
  lines_minor  BIGINT NOT NULL
);

CREATE TABLE order_lines (
  id          INT PRIMARY KEY,
  order_id    INT NOT NULL,
  price_minor BIGINT NOT NULL,
  FOREIGN KEY (order_id) REFERENCES orders (id)
);

CREATE TABLE monthly_payouts (
  month        DATE NOT NULL,
  currency     CHAR(3) NOT NULL,
  amount_minor BIGINT NOT NULL,
  PRIMARY KEY (month, currency)
);
