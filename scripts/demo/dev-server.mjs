// The demo project's dev server. It logs each request, and a line typed in its pane becomes its greeting.
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';

let greeting = 'Hello from the dev server';

createInterface({ input: process.stdin }).on('line', (line) => {
  greeting = line;
  console.log(`The greeting is now: ${greeting}`);
});

const server = createServer((request, response) => {
  console.log(`${request.method} ${request.url} 200`);
  response.writeHead(200, { 'content-type': 'text/plain; charset=utf-8' }).end(greeting);
});

console.log('Starting...');
server.listen(0, '127.0.0.1', () => console.log(`Ready on http://127.0.0.1:${server.address().port}`));
