import { createApp } from './server.js';

const server = createApp().listen(process.env.PORT ?? 3000, '127.0.0.1', () => {
  console.log(`Pinboard is at http://127.0.0.1:${server.address().port}`);
});
