INSERT INTO agents VALUES ('old', 'tool 1', '2026-01-01 00:00:00.000000', NULL, 'held', 5000000000, NULL);
INSERT INTO tokens VALUES ('t1', 'HASH', 'operator', 'admin', '2026-01-01 00:00:00.000000', NULL);
INSERT INTO runs VALUES (1, 'old', 'r', 'execute', 'shop', 'p', '2026-01-02 00:00:00.000000', '2026-01-02 00:01:00.000000', '2026-01-02 00:01:00.000000', 'done', 0, NULL, 1, 0, 0, 30, 250000000);
INSERT INTO calls VALUES (1, 1, 'c', 'small-model', 'code', '2026-01-02 00:00:30.000000', 20, 10, FALSE, 1500, 250000000, FALSE);
INSERT INTO days VALUES ('old', '2026-01-02', 1, 0, 0, 30, 250000000);
INSERT INTO audit VALUES (1, '2026-01-03 00:00:00.000000', 'operator:admin', 'quarantine', 'old', '', 'held', FALSE);
