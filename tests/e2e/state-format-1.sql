-- A state folder's database as format 1 has it. Never edit this: every later release must open it.
PRAGMA user_version = 1;
CREATE TABLE documents (kind TEXT, namespace TEXT, name TEXT, json TEXT NOT NULL, PRIMARY KEY (kind, namespace, name));
INSERT INTO documents VALUES
  ('namespace', 'team', '', '{"labels":{"openfaas":"1"},"annotations":{"openfaas":"1"}}'),
  ('secret', 'team', 'note', '{"note":"ZnJvbSBmb3JtYXQgMQ=="}'),
  ('function', 'team', 'reader', '{"spec":{"service":"reader","image":"reader:1","namespace":"team","envProcess":"sh -c cat<$secret_mount_path/note","secrets":["note"]},"created":"2030-01-31T09:00:00Z","counts":{"":2}}');
