CREATE TABLE entry (
    id uuid PRIMARY KEY,
    booked_at timestamptz(0) NOT NULL,
    memo varchar(100) NOT NULL
);

CREATE TABLE line (
    entry_id uuid NOT NULL REFERENCES entry,
    line_no smallint NOT NULL, -- 0 is the rounding line
    account varchar(20) NOT NULL,
    currency char(3) NOT NULL,
    amount_minor bigint NOT NULL, -- cents, yen or fils; a credit is negative
    PRIMARY KEY (entry_id, line_no)
);
