CREATE TABLE orders (id text PRIMARY KEY, charge text, amount int, email text);
CREATE TABLE ledger (ticket text, amount int);
CREATE TABLE finished_steps (ticket text, step text, PRIMARY KEY (ticket, step));
CREATE TABLE outbox (id serial PRIMARY KEY, ticket text, order_id text, step text);

INSERT INTO orders VALUES ('1042', :'charge', 4200, 'ann@example.com');
