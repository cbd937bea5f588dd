/**
 * Word lists for classifying messages. Accents are left off, and a trailing `*` matches any ending.
 */

/** Words that ask to continue earlier work. */
export const RESUME_WORDS =
  `contin* resum* proceed* carry onward* pickup takeover handoff weiter* fortfahr* fortsetz* fort
  sigue* siga* seguir seguimos segue* prosig* prosseg* prosegu* retom* adelante avanti riprend*
  repren* poursui* verder doorgaan fortsat* fortset* fortsaet* jatka* kontynu* dalej dokoncz* pokrac*
  folytas* folytat* devam* lanjut* terus* tiep nastav* endelea продолж* дальше далее продовж* далі
  συνεχ* תמשיך המשך המשיכי تابع* استمر* اكمل* واصل* ادامه जारी आगे`;

/** Words that ask to continue, in scripts that have no spaces or that attach endings to words. */
export const RESUME_WORDS_UNSPACED =
  "继续 繼續 接着 接著 接手 続き 続け 続行 再開 引き継 계속 이어 ทำต่อ ต่อ";

/**
 * Words that say nothing about the task: grammar, courtesy, agreement, the routine steps that end
 * any task (commit, push), and talk about the agents themselves.
 */
export const STOP_WORDS =
  `a about after again ago ahead all already also am an and another any anything are as at back be
  because been before both but by can could did do does doing done else everything few for from get go
  goes going got had has have he her here him his how i if in into is it its just keep let lets like
  ll m may me more much my need next now of off on once one or other our out over re rest s same she
  should so some still stuff such t than that the their them then there these they thing things this
  those to too try until up us ve very want was way we well were what whatever when where which while
  will with would you your yours
  yes yeah yep yup ya y n ok okay k kk sure fine good great nice cool perfect excellent awesome right
  correct exactly agree agreed approve approved accept confirm confirmed lgtm looks look sounds seems
  makes make sense works worked working work thanks thank thx ty please pls plz hi hello hey hmm hm ah
  oh um alright no nope sorry wait best idea option recommend* suggest* propos* plan step steps first
  second third last part phase item changes change task job progress remaining finish* complete* start
  commit* push* pr prs merge* ship stage staged pull request retry rerun git branch everything them
  pick take left stopped stop interrupted crashed died hit reached ran limit* quota usage rate token*
  credit* context session* agent* assistant model previous* earlier prior middle midway halfway was
  claude* codex gemini copilot cursor chatgpt gpt opus sonnet code cli
  si vale dale claro bien bueno gracias por favor hazlo haz eso esto con el la lo los las de del en que
  y su se donde dejo quedo otro tarea trabajo llego alcanzo sim obrigad* pode isso faz faca onde parou
  com o os um uma seu atingiu oui accord merci vas allez fais le les ca cela ce il te plait vous stp svp
  est sa son ou arrete* atteint bon parfait ja bitte danke gut genau mach* das es der die den hat sein*
  ist wo und mit dort erreicht aufgehort passt super alles klar einfach grazie va bene vai fallo pure
  per favore ha suo raggiunto dove perfetto ga graag bedankt prima maar tak dobrze prosze dzieki zrob
  evet tamam lutfen et tack takk kylla joo kiitos igen ano iya да давай* хорошо ок ладно спасибо
  пожалуйста сделай делай это его закоммит* коммит* лимит* так добре дякую будь ласка ναι כן نعم حسنا
  شكرا हाँ हां ठीक है करो रखें रखो`;

/** Stop words in Chinese, Japanese, Korean and Thai, which are matched as substrings. */
export const STOP_WORDS_UNSPACED =
  `好的 好 是的 是 对 對 可以 行 嗯 请 請 吧 了 的 一下 谢谢 謝謝 没问题 提交 推送 这个 这些 之前 刚才 上次 任务 工作 额度 限额
  限制 达到 用完 用量 已经 你 我 它 做 はい ええ うん お願いします お願い ください 下さい ありがとうございます ありがとう
  了解 大丈夫 コミット プッシュ それで これ それ どうぞ 進めて 上限 制限 達した 作業 前回 네 예 응 좋아요 좋아 해주세요 해줘
  주세요 감사합니다 고마워 커밋 진행 한도 작업 ครับ ค่ะ ใช่ ได้ เลย`;

/** English verbs that start a task. */
export const TASK_VERBS =
  `add fix implement create build write refactor rename remove delete migrate update upgrade replace
  rewrite debug investigate review design port convert extract move split optimise optimize document
  support set setup integrate improve generate translate deploy audit explain analyse analyze clean`;
