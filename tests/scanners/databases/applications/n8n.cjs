// Like sdks.py, for the library behind n8n's Postgres Chat Memory node, with n8n's table name.
const { PostgresChatMessageHistory } = require("@langchain/community/stores/message/postgres");
const { Pool } = require("pg");
const { createInterface } = require("node:readline");

async function use(url, chats, isWriting) {
  const pool = new Pool({ connectionString: url });
  const found = {};
  for (const [user, texts] of Object.entries(chats)) {
    const settings = { pool, sessionId: user, tableName: "n8n_chat_histories" };
    const history = new PostgresChatMessageHistory(settings);
    for (const text of isWriting ? texts : []) await history.addUserMessage(text);
    found[user] = (await history.getMessages()).map((message) => message.content);
  }
  await pool.end();
  console.log(JSON.stringify({ n8n: found }));
}

(async () => {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const [url, chats] = JSON.parse((await lines.next()).value);
  await use(url, chats, true);
  await lines.next();
  await use(url, chats, false);
})();
