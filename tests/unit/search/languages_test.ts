/** Search and recall in other languages. The texts were written by a language model. */
import assert from "node:assert/strict";
import { recall } from "../../../src/brief/recall.ts";
import { dropIndexes } from "../../../src/search/index/maintenance.ts";
import { foreignWords } from "../../../src/search/languages/detect.ts";
import { mayBeForeign } from "../../../src/search/languages/english.ts";
import { groupSimilar, similarTo } from "../../../src/search/similar.ts";
import { normalisedWording } from "../../../src/text/wording.ts";
import { inProcess } from "../../support/in_process.ts";
import { includes, scenario } from "../../support/world.ts";

/** Each text, with the queries that must find it and no other text. */
const FORMS = {
  "Миграции базы запускаем только ночью": ["миграция", "миграциями", "базе", "запускать"],
  "Eine Rechnung wird erst nach der Prüfung verschickt": [
    "Rechnungen",
    "RECHNUNGEN",
    "Pruefungen",
    "prufungen",
  ],
  "Der retryCount gilt für alle Lieferungen im `OrderService`": ["Lieferung", "retry_count"],
  "La migración de los pedidos se ejecuta por la noche": ["migraciones", "ejecutar"],
  "La configuracion del servidor se guarda en el disco": ["configuraciones", "guardar"],
  "As devoluções não podem ser apagadas": ["devolução", "devolucao", "apagar"],
  "Les journaux de l'utilisateur sont supprimés chaque nuit": ["journal", "supprimee", "supprimer"],
  "Le spedizioni non vengono mai annullate dal corriere": ["spedizione", "annullare"],
  "De betalingen worden niet opnieuw verwerkt": ["betaling"],
  "Het bestand is te groot": ["bestanden"],
  "Beställningarna får inte ändras efter leverans": ["beställning", "bestallning"],
  "Kullanıcılar için şifreler her ay yenilenir": ["kullanıcı", "kullanici", "şifre", "sifreleri"],
  "Varmuuskopiot tehdään joka yö ja ne säilytetään": ["varmuuskopio"],
  "A számlákat nem szabad törölni": ["számla", "szamlak"],
  "Objednávky se nesmí mazat, protože je potřebuje sklad": ["objednávka", "objednavkami"],
  "Kunderne skal ikke logge ind igen": ["kunder"],
  "لا يمكن حذف الفواتير بعد التدقيق": ["فواتير", "تدقيق", "بالفواتير", "للتدقيق", "الحذف"],
  "Рахунки не можна видаляти, бо вони є в архіві": ["рахунків", "рахунок", "рахунками"],
  "Niitä tarvitaan tarkastuksessa, mutta ei aina": ["tarkastus", "tarkastukset"],
  "Przesyłki nie mogą być łączone": ["przesyłka", "przesylkami"],
  "Οι παραγγελίες δεν ακυρώνονται": ["παραγγελία", "παραγγελιών"],
};

const ENGLISH = {
  "Workers die when the queue is full": ["die", "workers die"],
  "Tomcat war files unpack slowly": ["war", "war files"],
  "The os module is mocked in that era": ["os", "era"],
  "Each pod reports to sea level at example.com": ["pod", "sea", "com"],
};

const FOREIGN_FILLER = [
  "Die Anmeldung war gestern nicht erreichbar",
  "Os clientes não usam isso com frequência, era raro",
  "Es mejor que la cola sea corta",
];

async function assertFinds(memory, expected) {
  for (const [text, queries] of Object.entries(expected)) {
    for (const query of queries) {
      const { results } = await memory.call("search", { query });
      assert.deepEqual(results.map(({ snippet }) => snippet.replaceAll("**", "")), [text], query);
      includes(results[0].snippet, "**");
    }
  }
}

async function dropIndexesOf(memory) {
  const { context, project } = await memory.open();
  await dropIndexes(context, project.id);
}

async function recalled(memory, prompt) {
  const { context, project } = await memory.open();
  return (await recall(context, project, { prompt, had: [] })).text;
}

const ALL_TEXTS = [...Object.keys(FORMS), ...Object.keys(ENGLISH), ...FOREIGN_FILLER];

scenario(
  "a record is found by other forms of its words, whatever is stored beside it",
  async (world) => {
    const memory = inProcess(world);
    for (const text of ALL_TEXTS) await memory.remember("fact", text, text);
    await assertFinds(memory, { ...FORMS, ...ENGLISH });
  },
);

scenario("a message is found by other forms of its words", async (world) => {
  const memory = inProcess(world);
  await memory.converse("mixed", [...Object.keys(FORMS), ...FOREIGN_FILLER]);
  await assertFinds(memory, FORMS);
  await assertFinds(memory, {
    [Object.keys(FORMS)[1]]: ["die Rechnungen", "wo sind die Rechnungen"],
  });
});

scenario("an English word that is a stop word elsewhere finds the English text", async (world) => {
  const memory = inProcess(world);
  await memory.converse("mixed", ALL_TEXTS);
  await assertFinds(memory, ENGLISH);
});

scenario("a search for nothing but a stop word finds that word", async (world) => {
  const memory = inProcess(world);
  await memory.remember("fact", FOREIGN_FILLER[0], FOREIGN_FILLER[0]);
  await assertFinds(memory, { [FOREIGN_FILLER[0]]: ["nicht", "war"] });
});

scenario(
  "a record too terse to show its language is found, and English is not stretched",
  async (world) => {
    const memory = inProcess(world);
    const texts = ["Rechnung stornieren", "migración", "Facturas duplicadas", "Strict scheme"];
    for (const text of texts) await memory.remember("fact", text, text);
    await assertFinds(memory, {
      "Rechnung stornieren": ["Rechnungen"],
      "migración": ["migraciones"],
      "Facturas duplicadas": ["duplicado"],
    });
    for (const query of ["stricter", "schema"]) {
      assert.deepEqual((await memory.call("search", { query })).results, []);
    }
  },
);

scenario("an index that has forgotten a text answers as a new index does", async (world) => {
  const memory = inProcess(world);
  const id = await memory.remember("fact", "Kunde", "Der Kunde wird nicht benachrichtigt");
  await memory.remember("fact", "Kunde anlegen", "Kunde anlegen");
  const search = async () => (await memory.call("search", { query: "Kunden" })).results;
  assert.equal((await search()).length, 2);
  await memory.call("forget", { id });
  const afterForgetting = await search();
  await dropIndexesOf(memory);
  assert.deepEqual(await search(), afterForgetting);
});

scenario(
  "a foreign message does not change the results for a common English word",
  async (world) => {
    const memory = inProcess(world);
    const english = Array.from({ length: 10 }, (_, at) => `The formula is in cell ${at}`);
    await memory.converse("mixed", [...english, "La formule est dans une cellule"]);
    const { results } = await memory.call("search", { query: "formula", limit: 20 });
    assert.deepEqual(results.map(({ snippet }) => snippet.replaceAll("**", "")).sort(), english);
  },
);

/** A record's title and body, a prompt that shares only filler, and a prompt on the same subject. */
const PROMPTS = [
  [
    "Die Rechnungen dürfen nicht gelöscht werden",
    "Das ist so, weil sie für eine Revision gebraucht werden, aber du kannst sie archivieren",
    "Kannst du sehen, warum das nicht für eine Grafik geht? Die werden nicht angezeigt",
    "Kannst du bitte die Rechnung für mich archivieren?",
  ],
  [
    "Las facturas no se pueden borrar",
    "Esto es porque se usan para una auditoría, pero puedes archivarlas",
    "Puedes ver por que esto no funciona para una imagen? No se pueden abrir",
    "¿Puedes hacer que se borre la factura?",
  ],
  [
    "As entregas nao podem ser canceladas",
    "Isso porque elas sao usadas para uma conferencia, mas voce pode adiar",
    "Você pode ver porque isso não funciona para uma imagem?",
    "Como eu posso cancelar uma entrega?",
  ],
  [
    "Les commandes ne sont pas modifiables",
    "C'est parce qu'elles sont dans une archive, mais tu peux les dupliquer",
    "Peux-tu voir pourquoi les photos ne sont pas dans une grille ? C'est cassé",
    "Est-ce que tu peux rendre la commande modifiable ?",
  ],
  [
    "Заказы нельзя удалять, если они уже оплачены",
    "Это потому что они нужны для отчёта, но ты можешь их скрыть",
    "Ты можешь посмотреть, почему это нельзя открыть, если они уже для печати?",
    "Почему нельзя удалить оплаченный заказ?",
  ],
  [
    "Faktury nie mogą być usuwane przez klienta",
    "Jest tak dlatego, że są one potrzebne dla urzędu",
    "Dlaczego zdjęcia nie mogą być otwierane przez telefon, czy to jest tak?",
    "Czy faktury mogą być usuwane?",
  ],
  [
    "このキャッシュについては削除できないのです",
    "それは監査のためということです",
    "この画像については表示できないのですか",
    "キャッシュを削除してください",
  ],
];

scenario("a prompt recalls a record by its subject, and never by filler", async (world) => {
  const memory = inProcess(world);
  for (const [title, body] of PROMPTS) await memory.remember("fact", title, body);
  for (const [title, , unrelated, related] of PROMPTS) {
    assert.equal(await recalled(memory, unrelated), "", unrelated);
    includes(await recalled(memory, related), title);
  }
  assert.equal(await recalled(memory, "pode ser, mas isso não"), "");
  assert.equal(await recalled(memory, "why did the war worker die so soon"), "");
  includes(await recalled(memory, "archivieren: is that allowed for a Rechnung?"), PROMPTS[0][0]);
});

/** For each record's title and body: prompts that share only filler, and prompts on its subject. */
const FILLER_CASES = [
  [
    ["发票不可以删除", "因为我们需要用它们做审计，所以不要删除"],
    ["为什么这个图片不可以显示？我们需要修一下", "我们需要一个新的登录页面，所以不要用旧的"],
    ["请删除审计用的发票", "为什么发票删除不了？"],
  ],
  [
    ["时区必须在本地转换", "如果没有这样做的话，报表可能就会出现偏差，而且已经发生过"],
    ["如果没有头像的话，可能就会出现空白，必须在今天处理", "按钮已经坏了，而且没有这样的图标"],
    ["帮我看看时区转换的逻辑", "报表为什么有偏差"],
  ],
  [
    ["청구서는 삭제하면 안 됩니다", "감사에 필요하기 때문에 삭제하지 말고 보관해야 합니다"],
    ["이미지가 깨지기 때문에 로그인 화면을 수정해야 합니다", "로그인이 안 됩니다. 확인해야 합니다"],
    ["감사 청구서를 삭제해 주세요", "청구서 보관 기간은?"],
  ],
  [
    ["배포 전에 캐시를 비워야 합니다", "그렇지 않으면 오래된 설정이 남아 있을 수 있습니다"],
    ["그렇지 않으면 버튼이 숨어 있을 수 있습니다", "회의 전에 글꼴을 바꿔야 합니다"],
    ["배포할 때 캐시는 어떻게 하나요?"],
  ],
  [
    ["鍵は毎月交換しなければなりません", "漏れるかもしれないので、気をつける必要があります"],
    ["色を直さなければなりません", "遅いかもしれないので、測る必要があります"],
    ["鍵は今月も交換しますか"],
  ],
  [
    ["Рахунки не можна видаляти", "Тому що вони потрібні для аудиту, але їх можна архівувати"],
    ["Чи можна додати кнопку, тому що вона потрібна?", "Чому це не можна відкрити, вони потрібні"],
    ["Видали старі рахунки після аудиту", "Як архівувати для аудиту?"],
  ],
  [
    ["Счета нельзя удалять", "Надо их хранить, поэтому давай просто будем архивировать, наверное"],
    ["Давай просто поправим логотип, поэтому будем делать так", "Наверное, нельзя просто ждать"],
    ["Давай просто удалим старый счет"],
  ],
  [
    ["Faturalar asla silinmemeli", "Çünkü bunlar denetim için gerekli, bu yüzden lütfen sakla"],
    ["Lütfen resmi düzelt, bu yüzden gerekli", "Bu düğme asla görünmüyor, ama gerekli"],
    ["Eski faturayı denetimden sonra sil"],
  ],
  [
    ["Τα τιμολόγια δεν πρέπει να διαγράφονται", "Χρειάζονται για έλεγχο, αλλά μπορείς να τα δεις"],
    ["Μπορείς να δεις γιατί η εικόνα δεν φορτώνει; Πρέπει να το φτιάξουμε"],
    ["διάγραψε τα τιμολόγια για έλεγχο"],
  ],
  [
    ["Las claves caducan", "Obviamente conviene rotarlas, aunque realmente lo hace `keyRotator`"],
    ["Obviamente conviene cambiar el color, aunque realmente es un detalle de la portada"],
    ["¿Cuándo caduca la clave?", "Quiero que el keyRotator escriba una línea en el diario"],
  ],
  [
    ["Salasanoja ei pidä koskaan kirjoittaa lokiin", "Se on ollut ongelma, joten ole tarkkana"],
    ["Valikkoa ei pidä koskaan piilottaa"],
    ["Kirjoita salasana lokiin, jos se ei toimi"],
  ],
  [
    ["يجب عدم كتابة كلمات المرور في السجل", "حدث هذا من قبل ولذلك من الأفضل أن ننتبه"],
    ["يجب عدم إخفاء الزر ولذلك من الأفضل أن نغيره"],
    ["اكتب كلمة المرور في سجل التطبيق"],
  ],
  [
    ["Hasła wygasają co miesiąc", "Generalnie warto je zmieniać, chociaż faktycznie to kłopot"],
    ["Generalnie warto poprawić kolor przycisku, bo faktycznie jest brzydki"],
    ["Kiedy wygasa hasło? Czy to jest miesiąc?"],
  ],
];

scenario("filler that the stop words lack recalls nothing, in any script", async (world) => {
  const memory = inProcess(world);
  for (const [[title, body]] of FILLER_CASES) await memory.remember("fact", title, body);
  const wrong = [];
  for (const [[title], unrelated, related] of FILLER_CASES) {
    for (const prompt of unrelated) if (await recalled(memory, prompt)) wrong.push(prompt);
    for (const prompt of related) {
      if (!(await recalled(memory, prompt)).includes(title)) wrong.push(prompt);
    }
  }
  assert.deepEqual(wrong, []);
  await assertFinds(memory, { [FILLER_CASES[0][0].join(": ")]: ["需要"] });
});

Deno.test("records are similar by their stems, and not by their stop words", async () => {
  const areSimilar = async (...texts) => {
    const [a, b] = texts.map((text) => ({ wording: normalisedWording(text, text), paths: [] }));
    const isFound = (await similarTo(a, [b])).length === 1;
    assert.equal((await groupSimilar([a, b])).length === 1, isFound);
    return isFound;
  };
  assert.ok(await areSimilar("Миграции запускаем только ночью", "Миграцию запускать ночью"));
  assert.ok(await areSimilar("Die Rechnungen werden nie gelöscht", "Rechnung wird nicht gelöscht"));
  assert.ok(
    !await areSimilar(
      "Das ist nur für die Rechnungen und nicht für uns",
      "Das ist nur für die Bilder und nicht für uns",
    ),
  );
});

Deno.test("English sentences and code in a foreign text are not foreign", () => {
  const text =
    "Rechnung stornieren\nDas geht nur mit `force` in src/de/os.ts. The worker will die.";
  assert.deepEqual(
    foreignWords(text).map(({ word }) => word).sort(),
    ["das", "geht", "in", "mit", "nur", "rechnung", "stornieren"],
  );
  assert.deepEqual(foreignWords("Ella: same here").flatMap(({ languages }) => languages), []);
  assert.equal(mayBeForeign("Why does the pod die — is it out of memory?"), false);
});
