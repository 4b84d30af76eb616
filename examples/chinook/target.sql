-- A redesigned sales schema for the Chinook music store. Money is in cents.

CREATE TABLE employee (
  id         int NOT NULL AUTO_INCREMENT PRIMARY KEY,
  manager_id int,
  first_name varchar(40) NOT NULL,
  last_name  varchar(40) NOT NULL,
  title      varchar(40),
  email      varchar(100),
  hired_on   date,
  FOREIGN KEY (manager_id) REFERENCES employee (id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

CREATE TABLE legacy_customer (
  legacy_id   int NOT NULL PRIMARY KEY,
  customer_id char(26) NOT NULL,
  KEY (customer_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

CREATE TABLE customer (
  id             char(26) NOT NULL PRIMARY KEY,
  support_rep_id int,
  first_name     varchar(40) NOT NULL,
  last_name      varchar(40) NOT NULL,
  company        varchar(80),
  email          varchar(100) NOT NULL UNIQUE,
  country        varchar(40),
  FOREIGN KEY (support_rep_id) REFERENCES employee (id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

CREATE TABLE product (
  id          int NOT NULL AUTO_INCREMENT PRIMARY KEY,
  name        varchar(200) NOT NULL,
  price_cents int NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

CREATE TABLE invoice (
  id          bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
  customer_id char(26) NOT NULL,
  issued_at   datetime(3) NOT NULL,
  street      varchar(70),
  city        varchar(40),
  state       varchar(40),
  country     varchar(40),
  postal_code varchar(10),
  total_cents bigint NOT NULL,
  currency    char(3) NOT NULL,
  FOREIGN KEY (customer_id) REFERENCES customer (id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

CREATE TABLE invoice_line (
  id          bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
  invoice_id  bigint NOT NULL,
  product_id  int NOT NULL,
  price_cents int NOT NULL,
  quantity    int NOT NULL,
  UNIQUE KEY (invoice_id, product_id),
  FOREIGN KEY (invoice_id) REFERENCES invoice (id) ON DELETE CASCADE,
  FOREIGN KEY (product_id) REFERENCES product (id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
