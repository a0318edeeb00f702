"""Generated messages to an imaginary shop. Each buries its point in small talk, so a snippet may miss it."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass

import numpy as np

from aal.records import Dataset
from aal.utils import checks

# In a pattern, {a|b} stands for a or b.
TOPICS = {
    "billing": [
        "{I was|We were|My card was} {charged|billed|debited} {twice|too much|the old price|for a month I cancelled}.",
        "The {invoice|receipt|statement|bill} shows the wrong {amount|tax|currency|total|discount}.",
        "{Please|Could you} {refund|credit|reimburse|waive} the {fee|difference|deposit|surcharge|balance}.",
        "My {bank|accountant|card issuer} {queried|declined|flagged} the {payment|direct debit|transfer}.",
        "The {voucher|coupon|rebate|gift card} was never {applied|deducted|honoured}.",
        "Our {subscription|plan|membership} {renewed|got dearer|doubled in price} without notice.",
    ],
    "bug": [
        "The {app|editor|dashboard|installer} {crashes|freezes|hangs|quits} when I {log in|save|search|upload}.",
        "I get {an error code|a blank screen|a timeout|an endless spinner} on {startup|every page|the settings tab}.",
        "{Reinstalling|Rebooting|Clearing the cache|Another browser} {did not fix it|made no difference}.",
        "Since the {update|upgrade|patch} the {button|menu|toolbar|link} is {greyed out|unresponsive|invisible}.",
        "My {password|login|session} {is rejected|expires at once|resets itself}.",
        "{Syncing|Exporting|Printing} {fails|stalls|corrupts the file} halfway.",
    ],
    "delivery": [
        "The {parcel|package|box|crate} {never arrived|came crushed|went to a neighbour|was left in the rain}.",
        "The {courier|driver|carrier|postman} {missed the slot|could not find the house|left no note}.",
        "{Tracking|The depot|The warehouse} says it is {still in transit|held at customs|not yet dispatched}.",
        "{Please|Could you} {reship|redirect|resend|collect} the {shipment|goods|pallet}.",
        "The {postcode|street|flat number} on the {label|packing slip} is {smudged|out of date}.",
        "{Express|Overnight|Next day} {shipping|postage|freight} took {nine days|a fortnight|three weeks}.",
    ],
}
SMALL_TALK = [
    "I have been a customer {for years|since last spring|ever since you opened}.",
    "{Sorry|Apologies} for {the long message|writing again|the late hour}.",
    "{A friend|My sister|A colleague|Our neighbour} {recommended you|uses you too|told me to write}.",
    "It has been a {busy|strange|long|quiet} {week|month} here, with {visitors|builders|exams|a new puppy}.",
    "I {phoned|wrote|tried the chat} on {Monday|Tuesday|Friday|the weekend} but {got no reply|had to go}.",
    "I am not sure {who deals with this|that this is the right address|how best to explain}.",
    "{Usually|On the whole|Until now} I have been {happy|pleased|content} with the {service|shop|team}.",
    "You can reach me {in the morning|after lunch|most evenings|by email}.",
    "I would be {glad|grateful|relieved} to hear back {soon|this week|before I travel}.",
    "Let me know if you need {more details|my customer number|anything else}.",
]
GREETINGS = "{Hello|Hi there|Good morning|Dear team},"


@dataclass
class Demo:
    """Generated messages to a shop, the same every time.

    Args:
        documents: How many there are. The second half is the test part.
    """

    documents: int = 2_000

    def load(self) -> Dataset:
        rng = random.Random(0)
        classes = tuple(TOPICS)
        targets = np.arange(checks.whole_number("dataset.documents", self.documents, least=20)) % len(classes)
        return Dataset(
            items=[_message(classes[target], rng) for target in targets],
            targets=targets,
            classes=classes,
            description="Generated messages to a shop (a demonstration, not real data)",
            is_test=np.arange(len(targets)) >= len(targets) // 2,
        )


def _message(topic: str, rng: random.Random) -> str:
    sentences = rng.sample(SMALL_TALK, len(SMALL_TALK)) + rng.sample(TOPICS[topic], rng.randint(2, 4))
    if rng.random() < 0.4:
        sentences.append(rng.choice(TOPICS[rng.choice([other for other in TOPICS if other != topic])]))
    rng.shuffle(sentences)
    pattern = f"{GREETINGS}\n{' '.join(sentences)}"
    return re.sub(r"\{(.*?)\}", lambda choices: rng.choice(choices[1].split("|")), pattern)
