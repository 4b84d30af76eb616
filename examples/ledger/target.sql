CREATE TABLE entry (
    id CHAR(36) CHARACTER SET ascii NOT NULL PRIMARY KEY,
    booked_at DATETIME NOT NULL COMMENT 'UTC',
    memo VARCHAR(100) NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE line (
    entry_id CHAR(36) CHARACTER SET ascii NOT NULL,
    line_no SMALLINT NOT NULL COMMENT '0 is the rounding line',
    account VARCHAR(20) NOT NULL,
    currency CHAR(3) NOT NULL,
    amount_minor BIGINT NOT NULL COMMENT 'cents, yen or fils; a credit is negative',
    PRIMARY KEY (entry_id, line_no),
    FOREIGN KEY (entry_id) REFERENCES entry (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
