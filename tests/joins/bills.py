"""A few bills with a buyer, key/value rows and lines, and the joins that read them."""

from small_tables import migrates

CI = "COLLATE utf8mb4_general_ci"
BUYER = 'join.buyer = { table = "person", on = { login = "login" } }'
FACT = 'join.fact = { table = "fact", on = { doc = "id" }, name = "name", value = "said" }'
LINES = 'join.lines = { table = "line", on = { doc = "id" }, many = true }'
TOTAL = 'columns.cents = { rule = "money", from = "fact.total", scale = 2 }'
SUM = 'columns.cents = { rule = "money", from = "lines.price", aggregate = "sum", scale = 2 }'


def with_bills(site, *lines):
    site.legacy(f"""
    CREATE TABLE doc (id int PRIMARY KEY, login varchar(9) {CI});
    CREATE TABLE person (n int PRIMARY KEY, login varchar(9) {CI}, mail text, KEY (login));
    CREATE TABLE fact (n int PRIMARY KEY, doc int, name varchar(9) {CI}, said text, KEY (doc));
    CREATE TABLE line (n int PRIMARY KEY, doc int, price double, money char(3), KEY (doc));
    INSERT INTO doc VALUES (1, 'ida'), (2, 'olaf'), (3, NULL);
    INSERT INTO person VALUES (1, 'ida', 'ida@'), (2, 'olaf', 'olaf@'), (3, 'ken', 'ken@');
    INSERT INTO fact VALUES (1, 1, 'total', '714.64'), (2, 2, 'total', '4'), (3, 2, 'note', 'x');
    INSERT INTO line VALUES (1, 1, 0.005, 'EUR'), (2, 1, 0.005, 'EUR'), (3, 2, 1.5, 'JPY')""")
    site.target("CREATE TABLE bill (id int PRIMARY KEY, mail text, cents bigint)")
    rules = "\n".join(lines)
    unused = [column for column in ("mail", "cents") if f"columns.{column}" not in rules]
    site.use_mapping(
        '[currencies]\nEUR = 2\nJPY = 0\n[tables.bill]\nfrom = "doc"\nkey = "id"\n'
        f'ignore = "login"\ngenerated = {unused}\ncolumns.id = "id"\n{rules}'
    )


def written(site, column):
    migrates(site, "--all")
    return [value for (value,) in site.target(f"SELECT {column} FROM bill ORDER BY id")]
