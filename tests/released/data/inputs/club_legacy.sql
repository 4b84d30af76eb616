CREATE TABLE member (
  uid INT PRIMARY KEY, name VARCHAR(20), balance FLOAT(10,3) NOT NULL, phone VARCHAR(20),
  photo BLOB, hint VARCHAR(20)
);
INSERT INTO member VALUES
(1, 'Zoë', 3326.355, '555-0101', X'00FF', 'a pet'), (2, '李雷', 50, NULL, NULL, NULL),
(3, 'Cy', -0.125, NULL, NULL, NULL), (4, NULL, 0, NULL, NULL, NULL), (5, 'Eve', 5, NULL, NULL, NULL);

CREATE TABLE payment (
  id INT AUTO_INCREMENT PRIMARY KEY, uid INT NOT NULL, kind INT NOT NULL, currency CHAR(3) NOT NULL,
  amount DECIMAL(10,3) NOT NULL, paid DATETIME
) AUTO_INCREMENT = 40;
INSERT INTO payment VALUES
(1, 1, 1, 'EUR', 10.125, '2020-07-01 12:00:00'), (2, 1, 2, 'JPY', 300, '0000-00-00 00:00:00'),
(3, 2, 1, 'EUR', 7, '2020-01-01 12:00:00'), (4, 3, 1, 'EUR', 8, NULL), (5, 4, 1, 'JPY', 2.5, NULL),
(6, 5, 1, 'EUR', 9, NULL);

-- Outside the mapping, for the saved sample and the dual run.
CREATE TABLE setting (name VARCHAR(9) CHARSET latin1 PRIMARY KEY, amount INT);
INSERT INTO setting VALUES ('Gebühr', 2);
CREATE TABLE visit (uid INT PRIMARY KEY);
INSERT INTO visit VALUES (1), (5);
CREATE TABLE audit (payment INT);

CREATE VIEW debtor AS SELECT uid FROM member WHERE balance < 0;
CREATE TRIGGER audited AFTER INSERT ON payment FOR EACH ROW INSERT INTO audit VALUES (NEW.id);
CREATE FUNCTION fee() RETURNS INT READS SQL DATA RETURN (SELECT amount FROM setting);
CREATE PROCEDURE pay(who INT, how INT, price DECIMAL(10,2), OUT made INT) BEGIN
  IF price > 100 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'too much'; END IF;
  INSERT INTO payment (uid, kind, currency, amount) VALUES (who, how, 'EUR', price);
  SET made = LAST_INSERT_ID();
END;
