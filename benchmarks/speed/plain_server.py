"""The peer that most teams would write first: FastAPI and sentence-transformers."""

import sys

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sentence_transformers import SentenceTransformer


class Request(BaseModel):
    text: str


def main(folder: str, port: str, *labels: str) -> None:
    model = SentenceTransformer(folder, device="cpu")
    names = model.encode([label.replace("_", " ") for label in labels], normalize_embeddings=True)
    app = FastAPI()

    @app.post("/classify")
    def classify(request: Request) -> dict[str, str]:
        return {"label": labels[int((names @ model.encode(request.text)).argmax())]}

    uvicorn.run(app, port=int(port), log_level="warning")


if __name__ == "__main__":
    main(*sys.argv[1:])
