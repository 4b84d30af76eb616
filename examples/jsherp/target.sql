-- A clean schema for jshERP's bills and payments. Money is in fen, a hundredth of a yuan.

CREATE TABLE supplier ( -- customers and members too
  id               bigint NOT NULL PRIMARY KEY,
  name             varchar(255) NOT NULL,
  type             enum('supplier', 'customer', 'member') NOT NULL,
  is_enabled       boolean NOT NULL,
  advance_in_fen bigint NOT NULL,
  tax_rate         decimal(5,2)
);

CREATE TABLE account (
  id                   bigint NOT NULL PRIMARY KEY,
  name                 varchar(50) NOT NULL,
  serial_no            varchar(50) NOT NULL,
  initial_amount_fen bigint NOT NULL,
  current_amount_fen bigint,
  is_default           boolean NOT NULL,
  remark               varchar(100)
);

CREATE TABLE depot (
  id      bigint NOT NULL PRIMARY KEY,
  name    varchar(20) NOT NULL,
  address varchar(50)
);

CREATE TABLE material_category (
  id        bigint NOT NULL PRIMARY KEY,
  parent_id bigint,
  name      varchar(50) NOT NULL,
  FOREIGN KEY (parent_id) REFERENCES material_category (id)
);

CREATE TABLE material (
  id          bigint NOT NULL PRIMARY KEY,
  category_id bigint,
  name        varchar(50) NOT NULL,
  model       varchar(50),
  is_enabled  boolean NOT NULL,
  FOREIGN KEY (category_id) REFERENCES material_category (id)
);

CREATE TABLE bill (
  id                  bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
  legacy_id           bigint NOT NULL UNIQUE,
  number              varchar(50) NOT NULL,
  type                enum('inbound', 'outbound', 'other') NOT NULL,
  supplier_id         bigint,
  account_id          bigint,
  total_price_fen   bigint NOT NULL,
  change_amount_fen bigint NOT NULL,
  is_approved         boolean NOT NULL,
  remark              varchar(1000),
  created_at          datetime NOT NULL,
  FOREIGN KEY (supplier_id) REFERENCES supplier (id),
  FOREIGN KEY (account_id) REFERENCES account (id)
);

CREATE TABLE bill_line (
  id              bigint NOT NULL PRIMARY KEY,
  bill_id         bigint NOT NULL,
  material_id     bigint NOT NULL,
  depot_id        bigint,
  quantity        decimal(12,3) NOT NULL,
  unit_price      decimal(12,4) NOT NULL,
  all_price_fen bigint NOT NULL,
  tax_money_fen bigint,
  FOREIGN KEY (bill_id) REFERENCES bill (id),
  FOREIGN KEY (material_id) REFERENCES material (id),
  FOREIGN KEY (depot_id) REFERENCES depot (id)
);

CREATE TABLE payment (
  id                bigint NOT NULL PRIMARY KEY,
  bill_no           varchar(50) NOT NULL,
  type              enum('income', 'expense', 'receipt', 'payment', 'transfer', 'advance') NOT NULL,
  supplier_id       bigint,
  account_id        bigint,
  total_price_fen bigint NOT NULL,
  bill_time         datetime NOT NULL,
  remark            varchar(100),
  FOREIGN KEY (supplier_id) REFERENCES supplier (id),
  FOREIGN KEY (account_id) REFERENCES account (id)
);
