INSERT INTO member_id VALUES (3, 'issued-3'), (5, 'issued-5');

-- The first row of each table is overwritten. The second is already as legacy has it.
INSERT INTO wallet VALUES
(70, 'issued-3', 'theirs', 77.70, 'their note', 'frozen', '2001-01-01 01:01:01.5', '2002-02-02 02:02:02.25'),
(71, 'issued-5', 'Eve', 5.00, NULL, 'open', '2003-03-03', '2004-04-04');
INSERT INTO entry VALUES
(4, 'issued-3', 70, 'other', 'USD', 1, '1999-09-09', 'their note', 9, '2001-01-01 01:01:01', NULL),
(6, 'issued-5', 71, 'fee', 'EUR', 900, NULL, NULL, 0, '2003-03-03', '2004-04-04');
