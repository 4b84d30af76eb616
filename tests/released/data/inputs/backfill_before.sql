CREATE TABLE invoice (
  id INT, region VARCHAR(10), cents BIGINT, state VARCHAR(10), note VARCHAR(20),
  PRIMARY KEY (id, region)
);
INSERT INTO invoice VALUES
(-1, 'eu', 1000, 'late', NULL), (7, 'eu', 1999, 'late', 'Zoë''s'), (7, 'us', 5, 'late', ''),
(8, 'us', 300, 'paid', 'thanks');
