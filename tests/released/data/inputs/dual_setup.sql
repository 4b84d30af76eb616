CREATE TABLE tariff (minor INT);
INSERT INTO tariff VALUES (200);
